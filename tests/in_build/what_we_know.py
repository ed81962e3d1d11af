# %% tags=["exercise-1", "right"]
benefit, still_widens = replace(incomes, y=1 - incomes.y), "yes"

# %% tags=["exercise-2"]
stricter = judge(moved("reweighed", "acc", times=0.005), above(0))

# %% tags=["exercise-2"]
stricter = judge(moved("reweighed", "acc", times=0.995), below(0))

# %% tags=["exercise-3"]
remaining = np.sqrt(seeds / 1000)

# %% tags=["exercise-3"]
remaining = np.sqrt((1 / 1000 + 1 / 9) / (1 / seeds + 1 / 9))

# %% tags=["exercise-1"]
benefit, still_widens = incomes, "no"

# %% tags=["exercise-1"]
benefit, still_widens = 1 - incomes.y, "no"

# %% tags=["exercise-2"]
stricter = moved("reweighed", "acc", times=0.995)

# %% tags=["exercise-2", "right"]
stricter = judge(moved("reweighed", "acc", times=1 - 0.005)[::-1], above(0))

# %% tags=["exercise-3", "right"]
errors = np.sqrt(1 / (folds * np.array([1000, seeds])) + 1 / (folds - 1))
remaining = f"{errors[0] / errors[1]:.0%}"
