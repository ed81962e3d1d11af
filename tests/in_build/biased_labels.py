# %% tags=["exercise-1"]
achieves = "little"
by_unaware = Unaware(logistic(), group="S").fit(X_old, y_old).predict(X_new)
unaware_gain = gain(by_baseline, by_unaware, y_new)


# %% tags=["exercise-2"]
def put_right(n: int) -> pd.Series:
    best = decided.query("S == 0 and y == 0").nlargest(n, "score")
    return decided["y"].mask(decided.index.isin(best.index), 1)


# %% tags=["exercise-1"]
achieves = "about all"
by_unaware = (X_new["income"] < 0).to_numpy()
unaware_gain = gain(by_baseline, by_unaware, truth_new)

# %% tags=["exercise-1", "right"]
achieves = "Little"
on_income = logistic().fit(X_old[["income"]], y_old)
by_unaware = pd.Series(on_income.predict(X_new[["income"]]) == 1)
unaware_gain = round(gain(by_baseline, by_unaware, truth_new), 1)


# %% tags=["exercise-2", "right"]
def put_right(n):
    labels = decided["y"].to_numpy().copy()
    rows = np.flatnonzero((decided.S == 0) & (labels == 0))
    labels[sorted(rows, key=lambda i: abs(decided.score[i] - 0.5))[:n]] = 1
    return labels
