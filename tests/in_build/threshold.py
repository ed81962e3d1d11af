# %% tags=["exercise-1"]
side_of_half, other_best = "below", compas_peak

# %% tags=["exercise-2"]
by_cost, spd_by_cost = 0.33, mean.loc[(compas.title, 0.33), "spd"]

# %% tags=["exercise-2"]
by_cost, spd_by_cost = 0.75, mean.loc[(compas.title, 0.75), "spd"]

# %% tags=["exercise-1", "right"]
side_of_half = "Below"
other_best = max(
    range(40, 80),
    key=lambda t: f1_score(1 - compas.y, 100 * compas_score <= t),
)

# %% tags=["exercise-1"]
side_of_half, other_best = "above", 0.95

# %% tags=["exercise-2", "right"]
by_cost = "1/4"
spd_by_cost = round(100 * mean.loc[(compas.title, 0.25), "spd"], 1)
