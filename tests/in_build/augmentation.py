# %% tags=["exercise-1"]
spd_real = spd_doubled = measure(compas, compas.X.priors_count == 0)["spd"]

# %% tags=["exercise-2"]
honest = split(law)

# %% tags=["exercise-2"]
honest = leaky

# %% tags=["exercise-2"]
copies = split(law).train.take(2 * list(range(len(split(law).train))))
honest = replace(split(law), train=copies)

# %% tags=["exercise-1", "right"]
spd_real, spd_doubled = (
    round(100 * measure(table, table.X.priors_count < 1)["spd"])
    for table in (compas, doubled)
)

# %% tags=["exercise-2", "right"]
real = split(law)
priority = np.arange(len(real.train))
honest = Fold(with_twins(real.train, 1, priority), real.test, 1, 0)
