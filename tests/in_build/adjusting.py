# %% tags=["exercise-1"]
as_women_applied = (applied / applied.sum() * rate).sum()

# %% tags=["exercise-1"]
as_women_applied = (applied.Male / applied.Male.sum()) @ rate

# %% tags=["exercise-2"]
gaps = {"physics": 0.15 - 0.40, "history": 0.35 - 0.10, "overall": 0}

# %% tags=["exercise-2"]
gaps = {"physics": 0.25, "history": -0.0625, "overall": 0.09375}

# %% tags=["exercise-1", "right"]
as_women_applied = 100 * rate.mul(applied.Female, axis=0).sum()
as_women_applied = (as_women_applied / applied.Female.sum()).to_frame().T

# %% tags=["exercise-2", "right"]
gaps = {"Overall": 0, "Physics": 25, "History": -6.25}

# %% tags=["exercise-2", "right"]
gaps = [0.25, -0.06, 0]

# %% tags=["exercise-2"]
gaps = {"physics": -0.25, "history": 0.0625, "overall": 0}
