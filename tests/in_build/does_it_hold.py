# %% tags=["exercise-1"]
cut_most = "seeds"
between_committees = disagreement(votes[:10].mean(), votes[10:].mean())
first_from_band = from_band(votes[:10].mean() > 0.5)

# %% tags=["exercise-2"]
could_test = margins["p"].lt(0.05).groupby(margins["case"]).mean()

# %% tags=["exercise-1", "right"]
cut_most = "Band"
ayes = [votes[i : i + 10].sum() > 5 for i in (0, 10)]
between_committees = float((ayes[0] ^ ayes[1]).sum())
first_from_band = from_band(ayes[0])

# %% tags=["exercise-2", "right"]
tests = margins.groupby("case").p
could_test = (100 * tests.count() / tests.size()).round().to_frame()
