# %% tags=["exercise-1"]
usable = "group thresholds"

# %% tags=["exercise-1"]
usable = compared[compared["needs group"] == "no"]["gap"].idxmin()

# %% tags=["exercise-1"]
usable = "the blind one"

# %% tags=["exercise-2"]
losers = moves.loc["group thresholds", "lose"].sum()

# %% tags=["exercise-2"]
losers = moves.loc["group thresholds", "lose"].sum() * len(data) / 100

# %% tags=["exercise-1", "right"]
usable = gaps["gap"][~needs].abs().nsmallest(1).index.str.title()

# %% tags=["exercise-2", "right"]
shown_percent = moves.loc["group thresholds", "lose"].round(1)
losers = (shown_percent / 100 * data.group.value_counts()).sum()
