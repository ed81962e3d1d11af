# %% tags=["exercise-1"]
still_g, reworded_index = "no", reworded @ shares


def either_way(table: pd.DataFrame) -> pd.Series:
    return table @ table.mean()


# %% tags=["exercise-2"]
p_with = {
    n: stats.ttest_ind_from_stats(*many, *few[:2], n).pvalue for n in (3, 2)
}

# %% tags=["exercise-3"]
could_confirm = (as_is.p.lt(0.05) & as_is.t.lt(0)).mean()
could_refute = (as_is.p.lt(0.05) & as_is.t.gt(0)).mean()

# %% tags=["exercise-1"]
still_g, reworded_index = "no", reworded @ reworded.mean()


def either_way(table: pd.DataFrame) -> pd.Series:
    return table["feature 1"]


# %% tags=["exercise-1", "right"]
still_g = True
reworded_index = (reworded @ reworded.mean()).round(2).to_dict()


def either_way(table):
    table -= table.mean()
    return -table.abs().to_numpy().sum(axis=1)


# %% tags=["exercise-1"]
still_g, reworded_index = "no", reworded @ reworded.mean()


def either_way(table):
    others = table.drop(columns="feature 2")
    return others @ (others.mean() - 0.5)


# %% tags=["exercise-2", "right"]
p_with = [
    round(stats.ttest_ind_from_stats(*many, *few[:2], n, False).pvalue, 3)
    for n in (3, 2)
]

# %% tags=["exercise-3", "right"]
signs = np.sign(as_is.t.where(as_is.p < 0.05))
could_confirm, could_refute = (
    f"{signs.eq(sign).groupby('seed').any().mean():.1%}" for sign in (-1, 1)
)
