# %% tags=["exercise-1"]
def peek(fold: Fold) -> Rows:
    score, group = fold.probability(models[learner]), group_codes(fold.test)
    rule = search_thresholds(score, fold.test.y.to_numpy(), group, bound=1)
    return [measure(fold.test, rule.chance(score, group))]


most_flattered = "Adult"

# %% tags=["exercise-2"]
free_beyond = -linear_price["change"]


# %% tags=["exercise-1", "right"]
def peek(fold):
    score, group = fold.probability(models[learner]), group_codes(fold.test)
    rule = search_thresholds(score, fold.test.y, group, bound=parity)
    yield measure(fold.test, score > rule.thresholds[group, 0])


most_flattered = studies[0].title.lower()

# %% tags=["exercise-2", "right"]
free_beyond = (-linear_price["low"]).round(1).sort_values().to_dict()
