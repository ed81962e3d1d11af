# %% tags=["exercise-1"]
women_less_men = places["Name first"].groupby(names.gender).mean().diff()
women_less_men = women_less_men.loc["male"]

# %% tags=["exercise-1"]
women_less_men = places["Name first"].apply(gap).loc["gap"]

# %% tags=["exercise-2"]
width = first.high - first.low

# %% tags=["exercise-2"]
width = gap(places["Name first"].stack().droplevel(1)).high

# %% tags=["exercise-1", "right"]
means = places["Name first"].groupby(names.gender).mean()
women_less_men = means.diff(-1).dropna().round(1)

# %% tags=["exercise-1", "right"]
means = places["Name first"].groupby(names.gender).mean().T
women_less_men = dict((means.female - means.male).sort_values())

# %% tags=["exercise-2", "right"]
long = places["Name first"].join(names.race).melt("race")
sides = [own for _, own in long.groupby("race").value]
width = np.diff(stats.ttest_ind(*sides, equal_var=False).confidence_interval())
