set.seed(1)
genes <- 2000
reps <- 400

effect <- rnorm(genes)
boot <- effect + matrix(rnorm(genes * reps, sd = 0.4), genes, reps)
se <- sqrt(rowSums((boot - rowMeans(boot))^2) / (reps - 1))

saveRDS(list(effect = effect, boot = boot, se = se), "boot.rds", compress = FALSE)
cat("significant:", sum(abs(effect / se) > 1.96), "\n")
