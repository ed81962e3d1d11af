# %% tags=["exercise-1"]
for_a = for_b = [1, 1, 1, 0, 0]

# %% tags=["exercise-2"]
only_change_sign = ["spd", "eod", "aod", "ppd"]
as_help = -ours[only_change_sign]

# %% tags=["exercise-3"]
crude_score = test.y.groupby(test.group).transform("mean")
is_calibrated, crude_spd = "no", -1

# %% tags=["exercise-1"]
for_a, for_b = [1, 1, 1, 0, 0], [0.5, 0.5, 0.5, 0.75, 0.75]

# %% tags=["exercise-1", "right"]
for_a, for_b = np.arange(5) < 3, pd.Series([0, 0, 1, 1, 1])

# %% tags=["exercise-2", "right"]
only_change_sign = ["SPD", "AOD"]
as_help = fairnb.evaluate(test.y, approved, **groups, favorable=0)

# %% tags=["exercise-2", "right"]
only_change_sign = "spd"
as_help = fairnb.evaluate(test.y, approved, **groups, favorable=0).iloc[0]
as_help = {name.upper(): round(as_help[name], 2) for name in gaps}

# %% tags=["exercise-3", "right"]
crude_score = [rates.base_rate[name] for name in test.group]
is_calibrated = True
crude_spd = 100 * measure(test, np.array(crude_score) >= 0.8)["spd"]
