# Writes glm.json: beta-binomial events with R's quasi-binomial p-values, and each fit's largest
# logit. R 4.2.2.
set.seed(1)
n <- 24
sheet <- data.frame(
  sample = sprintf("s%02d", 1:n), group = rep(c("a", "b"), n / 2), patient = paste0("p", (0:(n - 1)) %/% 2),
  tissue = sample(c("x", "y", "z"), n, TRUE), sex = sample(c("f", "m"), n, TRUE), age = round(rnorm(n, 60, 9), 1)
)
events <- 40
depth <- matrix(rpois(events * n, exp(rnorm(events, 3, 2.5) + rnorm(events * n))), events)
logit <- rnorm(events) + outer(rnorm(events, 0, 0.7), sheet$group == "b") + rnorm(events * n, 0, 0.6)
inclusion <- matrix(rbinom(events * n, depth, plogis(logit)), events)
depth[1, sheet$tissue == "x"] <- inclusion[1, sheet$tissue == "x"] <- 0
inclusion[2, sheet$group == "a"] <- 0
formulas <- list(plain = ~group, covariates = ~ tissue + sex + age + group, paired = ~ patient + age + group)
answers <- lapply(formulas, function(formula) sapply(1:events, function(event) {
  y <- cbind(inclusion[event, ], depth[event, ] - inclusion[event, ])
  fit <- try(suppressWarnings(glm(as.formula(paste("y", format(formula))), quasibinomial, sheet)), TRUE)
  if (inherits(fit, "try-error") || is.na(coef(fit)["groupb"])) return(c(NA, NA))
  c(suppressWarnings(coef(summary(fit)))["groupb", 4], max(abs(fit$linear.predictors)))
}))
jsonlite::write_json(
  list(sheet = sheet, inclusion = inclusion, exclusion = depth - inclusion, answers = answers), "glm.json",
  digits = NA, dataframe = "columns", na = "null"
)
