# %% tags=["exercise-1"]
truly_best = "baseline"
true_accuracy = judged[methods].eq(judged.corrupted, axis=0).mean()

# %% tags=["exercise-2"]
oracle_ppd = measure(replace(fold.test, y=oracle), oracle)["ppd"]

# %% tags=["exercise-3"]
most_dramatic, least_dramatic = disagree[MAIN].max(), disagree[MAIN].min()

# %% tags=["exercise-1", "right"]
truly_best = "Reject option"
true_accuracy = {
    name: round(100 * (judged[name] == judged.original).mean(), 1)
    for name in sorted(methods)
}

# %% tags=["exercise-2", "right"]
recorded = fold.test.y[oracle == 1].groupby(fold.test.group).mean()
oracle_ppd = round(recorded["women"] - recorded["men"], 2)

# %% tags=["exercise-3", "right"]
most_dramatic = disagree[MAIN].nlargest(1, keep="last").index
least_dramatic = str(disagree[MAIN][::-1].idxmin())
