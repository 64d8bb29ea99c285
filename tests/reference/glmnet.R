# Writes glmnet.json: fully converged glmnet paths and cross-validation. glmnet 4.1-6.
suppressMessages(library(glmnet))
set.seed(1)
n <- 60
x <- round(matrix(rnorm(n * 90), n) * 0.15 + rnorm(n) * 0.1, 3)
y <- rbinom(n, 1, plogis(x[, 1:4] %*% c(9, -7, 6, 5)))
folds <- rep_len(1:5, n)
fits <- lapply(c(0.1, 0.55, 1), function(alpha) {
  lambda <- glmnet(x, y, "binomial", alpha = alpha)$lambda[1] * 0.01^(0:99 / 99)
  cv <- cv.glmnet(x, y, family = "binomial", alpha = alpha, lambda = lambda, foldid = folds, thresh = 1e-14, maxit = 1e7)
  at <- c(10, 40, 70, 100)
  list(
    alpha = alpha, lambdas = lambda[at], coefficients = t(round(as.matrix(coef(cv$glmnet.fit))[, at], 5)),
    best = cv$lambda.min, deviance = min(cv$cvm)
  )
})
jsonlite::write_json(list(x = x, y = y, folds = folds, fits = fits), "glmnet.json", digits = NA, auto_unbox = TRUE)
