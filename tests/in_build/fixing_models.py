# %% tags=["exercise-1"]
fpr_gap_left = "narrows"
opportunity_pair = group_thresholds(train, R)

# %% tags=["exercise-2"]
without_group = logistic().fit(train.X.iloc[:, 1:], train.y)


def blind(rows: Dataset) -> Array:
    return without_group.predict(rows.X.iloc[:, 1:])


# %% tags=["exercise-1"]
fpr_gap_left, opportunity_pair = "closes", [0, 0]


# %% tags=["exercise-2"]
def blind(rows: Dataset) -> Array:
    return np.full(len(rows), 0.5)


# %% tags=["exercise-1", "right"]
fpr_gap_left = "Closes"
opportunity_pair = search_thresholds(
    R, train.y, S(train), criterion="equal_opportunity", bound=bound
).thresholds.round(2)

# %% tags=["exercise-2"]
blind = aware_chance
