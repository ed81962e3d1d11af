# %% tags=["exercise-1"]
all_one_way = "yes"
county_spd = [Fold(c, c, 0, 0).score(logistic())["spd"] for c in counties]

# %% tags=["exercise-2"]
failed = np.flatnonzero(enrolled.y == 0)
even = enrolled.take([*failed, *np.flatnonzero(enrolled.y)[: len(failed)]])

# %% tags=["exercise-1"]
all_one_way = "yes"
county_spd = 30 * [Fold(counties[0], public, 0, 0).score(logistic())["spd"]]

# %% tags=["exercise-2"]
non_white = np.flatnonzero(enrolled.X["race"] == 0)
white_passed = np.flatnonzero(enrolled.X["race"] * enrolled.y)
even = enrolled.take([*non_white, *white_passed[: len(non_white)]])

# %% tags=["exercise-1", "right"]
all_one_way = True
county_spd = sorted(
    round(100 * Fold(c, public, 1, 0).score(logistic())["spd"], 1)
    for c in counties
)

# %% tags=["exercise-2", "right"]
races = enrolled.X["race"].reset_index(drop=True)
sampled = races.groupby(races).sample((races == 0).sum(), random_state=1)
even = enrolled.take(sampled.index)
