# %% tags=["exercise-1"]
leans_more = "baseline"
turns_on_race = {
    name: (m.predict(compas.X) != m.predict(compas.X.assign(race=1))).mean()
    for name, m in fitted.items()
}

# %% tags=["exercise-2"]
blind = Unaware(Reweighing(logistic(), group="race"), group="race")

# %% tags=["exercise-2"]
blind = Reweighing(logistic(), group="race")


# %% tags=["exercise-3"]
def passes(bacc: Callable) -> bool:
    return bacc([0, 0, 1, 1], [0, 1, 0, 1]) == 0.5


# %% tags=["exercise-2"]
blind = Reweighing(Unaware(logistic(), group="sex_Male"), group="race")

# %% tags=["exercise-2"]
blind = Reweighing(Unaware(logistic(), group="race"), group="sex_Male")


# %% tags=["exercise-3", "right"]
def passes(bacc):
    assert bacc([0, 0, 1, 1, 1, 1], [0, 1, 1, 1, 1, 1]) == 0.75
