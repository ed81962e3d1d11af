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


# %% tags=["exercise-1", "right"]
leans_more = "Baseline"
other_race = compas.X.assign(race=1 - compas.X.race)
turns_on_race = [
    round(100 * np.mean(m.predict(compas.X) != m.predict(other_race)), 1)
    for m in fitted.values()
]

# %% tags=["exercise-2", "right"]
blind = Reweighing(Unaware(logistic(C=10), group="race"), group="race")
blind.fit(compas.X, compas.y)

# %% tags=["exercise-2"]
blind = logistic()
