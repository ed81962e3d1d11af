# %% tags=["exercise-1"]
last_step = "under a point"
equal_rules = [
    search_thresholds(*rows, bound=0, randomize=True) for rows in compas_rows
]

# %% tags=["exercise-1", "right"]
last_step = "under a point"
equal_rules = [search_thresholds(*rows, bound=0) for rows in compas_rows]

# %% tags=["exercise-2"]
word_kept = (
    (cautious["promised gap"] <= bound).groupby(cautious["data"]).mean()
)

# %% tags=["exercise-2"]
word_kept = (cautious["new gap"] <= 0.005).groupby(cautious["data"]).mean()

# %% tags=["exercise-1"]
last_step = "over a point"
equal_rules = [
    search_thresholds(*rows, bound=0, objective="bacc") for rows in compas_rows
]

# %% tags=["exercise-1"]
last_step = "over a point"
equal_rules = search_thresholds(*compas_rows[0], bound=0)

# %% tags=["exercise-2", "right"]
word_kept = {
    title.lower(): round(100 * (runs["new gap"] <= bound).mean())
    for title, runs in cautious.groupby("data")
}
