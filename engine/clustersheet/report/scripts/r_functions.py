"""R code for what R's own functions cannot do with sampling weights or with gaps.

It takes the scaled cases x, their weights w and their distances d.
"""

WIDTH_BY_WEIGHTS = """\
width <- function(groups) {
  member <- outer(groups, unique(groups), '==')
  sizes <- colSums(member * w)
  totals <- as.matrix(d) %*% (member * w)
  a <- rowSums(totals * member) / (c(member %*% sizes) - w)
  b <- apply(ifelse(member, Inf, t(t(totals) / sizes)), 1, min)
  s <- (b - a) / pmax(a, b)
  weighted.mean(ifelse(is.finite(s) & c(member %*% colSums(member)) > 1, s, 0), w)
}""".splitlines()

FILLED = """\
# Each gap filled by its regression on the other answers of its case.
filled <- local({
  has <- !is.na(x)
  center <- colSums(x * w, na.rm = TRUE) / colSums(has * w)
  z <- ifelse(has, sweep(x, 2, center), 0)
  products <- crossprod(z * w, z) / crossprod(has * w, has)
  unit <- sqrt(diag(products))
  parts <- eigen(products / outer(unit, unit))
  inverse <- parts$vectors %*% (t(parts$vectors) / pmax(parts$values, 0.1))
  inverse <- inverse / outer(unit, unit)
  for (i in which(rowSums(!has) > 0)) {
    m <- !has[i, ]
    z[i, m] <- -solve(inverse[m, m], inverse[m, , drop = FALSE] %*% z[i, ])
  }
  sweep(z, 2, center, '+')
})""".splitlines()

LLOYD = """\
# k-means by weighted means of the answers, and distances over answered variables.
lloyd <- function(groups) {
  repeat {
    centers <- rowsum(x * w, groups, na.rm = TRUE) / rowsum((!is.na(x)) * w, groups)
    squares <- apply(centers, 1, function(c) colMeans((t(x) - c)^2, na.rm = TRUE))
    nearest <- max.col(-squares, 'first')
    if (all(nearest == groups)) break
    groups <- nearest
  }
  list(cluster = groups, tot.withinss = sum(w * apply(squares, 1, min)) * ncol(x))
}""".splitlines()

NEAREST_MEDOID = """\
# No case joins a medoid with which it has no answer in common.
nearest <- function(medoids) {
  in_common <- tcrossprod(!is.na(x), !is.na(x[medoids, , drop = FALSE]))
  max.col(-ifelse(in_common > 0, apart[, medoids], 1e300), 'first')
}""".splitlines()

PAM_BY_WEIGHTS = """\
solve_for <- function(k) {
  best_beside <- function(medoids) {
    so_far <- Reduce(pmin, lapply(medoids, function(m) apart[, m]), rep(Inf, length(w)))
    costs <- colSums(pmin(apart, so_far) * w)
    c(which.min(costs), min(costs))
  }
  medoids <- c()
  for (step in 1:k) medoids <- c(medoids, (last <- best_beside(medoids))[1])
  repeat {
    swaps <- sapply(1:k, function(out) best_beside(medoids[-out]))
    out <- which.min(swaps[2, ])
    if (swaps[2, out] >= last[2] * (1 - 1e-12)) break
    medoids[out] <- (last <- swaps[, out])[1]
  }
  nearest(medoids)
}""".splitlines()

FULL_INFORMATION_EM = """\
# EM on the answers of each case, from a start that mclust finds with the gaps filled.
carry_on <- function(z, varying, correlated) {
  k <- ncol(z); p <- ncol(x); loglik <- -Inf
  patterns <- split(seq_along(w), apply(is.na(x), 1, paste, collapse = ''))
  expected <- rep(list(filled), k); unseen <- rep(list(0), k)
  repeat {
    shares <- z * w; sizes <- colSums(shares); logs <- z
    means <- lapply(1:k, function(g) colSums(expected[[g]] * shares[, g]) / sizes[g])
    sums <- lapply(1:k, function(g)
      crossprod(sweep(expected[[g]], 2, means[[g]]) * sqrt(shares[, g])) + unseen[[g]])
    spreads <- list()
    for (g in 1:k) {
      s <- if (varying) sums[[g]] / sizes[g] else Reduce('+', sums) / sum(sizes)
      if (!correlated) s <- diag(diag(s), p)
      spreads[[g]] <- lapply(patterns, function(i) {
        o <- !is.na(x[i[1], ]); slopes <- solve(s[o, o], s[o, , drop = FALSE])
        gaps <- sweep(x[i, o, drop = FALSE], 2, means[[g]][o])
        expected[[g]][i, ] <<- sweep(gaps %*% slopes, 2, means[[g]], '+')
        logs[i, g] <<- log(sizes[g] / sum(w)) - (mahalanobis(gaps, FALSE, s[o, o]) +
          log(det(2 * pi * s[o, o, drop = FALSE]))) / 2
        s - s[, o, drop = FALSE] %*% slopes
      })
    }
    z <- exp(logs) / rowSums(exp(logs))
    unseen <- lapply(1:k, function(g) Reduce('+', Map(
      function(i, spread) sum(z[i, g] * w[i]) * spread, patterns, spreads[[g]])))
    before <- loglik; loglik <- sum(w * log(rowSums(exp(logs))))
    if (loglik - before < 1e-8) return(list(z = z, loglik = loglik))
  }
}""".splitlines()


Z_SCORES_OF_NUMBERS = """\
x[] <- lapply(x, function(v) if (is.factor(v)) v else {
  v <- v - weighted.mean(v, w, na.rm = TRUE)
  v / sqrt(weighted.mean(v^2, w, na.rm = TRUE) / (1 - 1 / sum(!is.na(v))))
})""".splitlines()

CLASSES_EM = """\
# EM from a random start, with a table for each factor and a normal curve for each number.
one_start <- function(k) {
  z <- matrix(rexp(nrow(x) * k)^4, ncol = k); z <- z / rowSums(z); loglik <- -Inf
  repeat {
    shares <- z * w
    logs <- matrix(log(colSums(shares) / sum(w)), nrow(x), k, byrow = TRUE)
    for (v in x) {
      has <- !is.na(v); s <- shares[has, , drop = FALSE]; s <- t(t(s) / colSums(s))
      logs[has, ] <- logs[has, ] + if (is.factor(v)) log(rowsum(s, v[has]))[v[has], ] else {
        gaps <- outer(v[has], colSums(s * v[has]), '-')
        t(dnorm(t(gaps), 0, sqrt(colSums(s * gaps^2)), log = TRUE))
      }
    }
    top <- apply(logs, 1, max); z <- exp(logs - top)
    before <- loglik; loglik <- sum(w * (top + log(rowSums(z)))); z <- z / rowSums(z)
    if (!is.finite(loglik)) return(list(loglik = -Inf))
    if (loglik - before < 1e-7) return(list(z = z, loglik = loglik))
  }
}""".splitlines()
