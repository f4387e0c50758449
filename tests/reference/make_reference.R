# Simulates untied data and records what R makes of it, so that the tests need no R.
# From the project's root: Rscript tests/reference/make_reference.R
# Needs the packages cluster, jsonlite and mclust.
library(cluster)
set.seed(11)

eta2_limit <- function(f, df1, df2, chance) {
  if (pf(f, df1, df2) < chance) return(0)
  ncp <- uniroot(function(ncp) pf(f, df1, df2, ncp) - chance, c(0, 1e4), tol = 1e-12)$root
  ncp / (ncp + df2)
}

two_stage <- function(z, k) {
  cut <- cutree(hclust(dist(z), "ward.D2"), k)
  start <- rowsum(z, cut) / as.vector(table(cut))
  c(kmeans(z, start, algorithm = "Lloyd", iter.max = 1000), list(cut = cut))
}

describe <- function(n, p, gap) {
  group <- sample(3, n, replace = TRUE)
  x <- matrix(rnorm(3 * p, sd = gap), 3)[group, , drop = FALSE] + matrix(rnorm(n * p), n)
  x <- round(sweep(x, 2, 10^seq(0, 2, length.out = p), "*"), 7)
  y <- round(group + rnorm(n, sd = group), 4)
  kind <- letters[(group + rbinom(n, 1, 0.4)) %% 3 + 1]
  z <- scale(x)

  solutions <- lapply(2:6, function(k) {
    fit <- two_stage(z, k)
    widths <- silhouette(fit$cluster, dist(z))
    list(k = k, cut = fit$cut, cluster = fit$cluster, width = widths[, "sil_width"],
         neighbor = widths[, "neighbor"], within_ss = fit$tot.withinss,
         share_between = fit$betweenss / fit$totss)
  })

  cluster <- factor(solutions[[2]]$cluster)
  classic <- oneway.test(y ~ cluster, var.equal = TRUE)
  welch <- oneway.test(y ~ cluster)
  added <- anova(lm(y ~ x), lm(y ~ x + cluster))
  chi <- suppressWarnings(chisq.test(table(cluster, kind), correct = FALSE))
  f <- unname(classic$statistic)

  half <- n %/% 2
  first <- two_stage(z[1:half, , drop = FALSE], 3)
  rest <- z[(half + 1):n, , drop = FALSE]
  own <- two_stage(rest, 3)$cluster
  placed <- apply(rest, 1, function(case) which.min(colSums((t(first$centers) - case)^2)))
  matchings <- list(1:3, c(1, 3, 2), c(2, 1, 3), c(2, 3, 1), c(3, 1, 2), 3:1)

  list(
    x = x, y = y, kind = kind, z = z[1, ], heights = hclust(dist(z), "ward.D2")$height,
    solutions = solutions,
    numeric = list(
      f = f, p = classic$p.value, eta2 = summary(lm(y ~ cluster))$r.squared,
      welch_f = unname(welch$statistic), welch_df2 = unname(welch$parameter[2]),
      welch_p = welch$p.value, r2_scales = summary(lm(y ~ x))$r.squared,
      added_f = added$F[2], added_p = added$`Pr(>F)`[2], added_df2 = added$Res.Df[2]),
    eta2_ci = c(eta2_limit(f, 2, n - 3, 0.975), eta2_limit(f, 2, n - 3, 0.025)),
    categorical = list(chi2 = unname(chi$statistic), p = chi$p.value,
                       cramers_v = unname(sqrt(chi$statistic / n / 2))),
    split_half = list(same = max(sapply(matchings, function(to) sum(to[placed] == own))),
                      n = n - half, ari = mclust::adjustedRandIndex(placed, own)))
}

reference <- list(
  made_with = paste(R.version.string, "and cluster", packageVersion("cluster")),
  data_sets = list(describe(60, 1, 3), describe(121, 3, 2), describe(90, 7, 0.6),
                   describe(320, 4, 1)))
jsonlite::write_json(reference, "tests/reference/r.json", digits = NA, auto_unbox = TRUE)
