# %% tags=["exercise-1"]
ppd_goes = "narrower"
mean_ppd = results.groupby(["data", "model"])["ppd"].mean()[compas.title]
ppd_change = mean_ppd["reweighed"] - mean_ppd["baseline"]


# %% tags=["exercise-2"]
def spoil(train: Dataset, seed: int) -> Dataset:
    unlucky = np.random.default_rng(seed).random(len(train)) < 0.3
    return replace(train, y=train.y.mask(unlucky, 0))


# %% tags=["exercise-1", "right"]
ppd_goes = "Narrower"
moves = change(results, "baseline", metrics=["ppd"])["change"]
ppd_change = round(100 * moves[compas.title, "reweighed", "ppd"], 1)


# %% tags=["exercise-2", "right"]
def spoil(train, seed):
    clear = train.y[(train.y == 1) & (train.X.race == 0)]
    train.y.loc[clear.sample(frac=0.3, random_state=seed).index] = 0
    return train


# %% tags=["exercise-2"]
def spoil(train, seed):
    return train.y.mask(train.X.race == 0, 0)


# %% tags=["exercise-2"]
def spoil(train, seed):
    spared = np.random.default_rng(seed).random(len(train)) < 0.3
    return replace(train, y=train.y.mask(~spared & (train.X.race == 0), 0))
