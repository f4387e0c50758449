# Rscript peers.R JOB DATA.csv [ARGUMENT] prints the job's CPU seconds and a figure from it.
suppressMessages({ library(cluster); library(mclust); library(fpc) })
given <- commandArgs(TRUE)
z <- as.matrix(read.csv(given[2], header = FALSE))
count <- suppressWarnings(as.integer(given[3]))
set.seed(1)

refined <- function(x, cut) kmeans(x, rowsum(x, cut) / tabulate(cut), 1000, algorithm = "Lloyd")$cluster
both <- function(x, k) if (k == 1) rep(1, nrow(x)) else refined(x, cutree(hclust(dist(x), "ward.D2"), k))
width <- function(labels, distances) mean(silhouette(labels, distances)[, 3])
# As a tutorial writes it: one function of k, which builds its own tree and distances.
sweep_k <- function(x) sapply(2:6, function(k) width(both(x, k), dist(x)))

jobs <- list(
  recipe = function() {
    for (set in seq_len(3 * count)) sweep_k(apply(z, 2, sample))
    max(sweep_k(z))
  },
  linkage = function() {
    distances <- dist(z)
    max(apply(cutree(hclust(distances, given[3]), 2:6), 2, width, distances))
  },
  pam = function() {
    distances <- dist(z)
    max(sapply(2:6, function(k) pam(distances, k, variant = "f_3")$silinfo$avg.width))
  },
  mclust = function() {
    bic <- mclustBIC(z, 2:6, given[3], verbose = FALSE)[, 1]
    sum(bic + sapply(2:6, nMclustParams, modelName = given[3], d = ncol(z)) * log(nrow(z))) / 2
  },
  bootstrap = function() {
    method <- function(data, k) {
      found <- both(as.matrix(data), k)
      list(nc = k, clusterlist = lapply(1:k, `==`, found), partition = found, clustermethod = "")
    }
    mean(clusterboot(z, count, clustermethod = method, k = 3, count = FALSE)$bootmean)
  },
  gap = function() {
    method <- function(x, k) list(cluster = both(x, k))
    clusGap(z, method, 6, count, d.power = 2, verbose = FALSE)$Tab[3, "gap"]
  }
)
# A short job is repeated, since its first run also loads and compiles.
spent <- c()
while (length(spent) < 20 && sum(spent) < 3) {
  spent <- c(spent, sum(system.time(figure <- jobs[[given[1]]]())[1:2]))
}
cat(min(spent), format(figure, digits = 12))
