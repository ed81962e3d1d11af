# %% tags=["exercise-1"]
def understated(rows: Table, rng: Generator) -> Table:
    poorer = rows.assign(income=rows["income"] - (rows["S"] == 0))
    return poorer.assign(y=repays(poorer))


more_harm_under = "one_model"


# %% tags=["exercise-2"]
def balanced(rows: Table, rng: Generator) -> Table:
    return rows.drop(rows.index[rows["S"] == 1][: (rows["S"] == 0).sum()])


# %% tags=["exercise-2"]
def balanced(rows: Table, rng: Generator) -> Table:
    repayers_first = rows.sort_values("y", ascending=False)
    return repayers_first.groupby("S").head((rows["S"] == 0).sum())


# %% tags=["exercise-1", "right"]
def understated(rows, rng):
    poorer = rows[rows["S"] == 0].copy()
    poorer["income"] -= rows["income"].std()
    return pd.concat([poorer, rows[rows["S"] == 1]], ignore_index=True)


more_harm_under = "model per group"


# %% tags=["exercise-2", "right"]
def balanced(rows, rng):
    size = rows.groupby("S").size().min()
    return rows.groupby("S").sample(size, random_state=rng).reset_index()


# %% tags=["exercise-2", "right"]
def balanced(rows, rng):
    return rows.groupby("S").cumcount() < rows.groupby("S").size().min()
