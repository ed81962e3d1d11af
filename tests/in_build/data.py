# %% tags=["exercise-1"]
cheaper = "approve"
to_approve = to_refuse = (black - white) * len(compas) / 2

# %% tags=["exercise-2"]
rearrests = (1 - compas.y).groupby([compas.X.sex_Male, compas.group]).mean()
gap_among_women, gap_among_men = -rearrests.unstack().diff(axis=1).iloc[:, 1]

# %% tags=["exercise-1", "right"]
cheaper = "Approve"
to_approve, to_refuse = (
    (round(black, 3) - round(white, 3)) * (compas.group == race).sum()
    for race in ["African-American", "Caucasian"]
)

# %% tags=["exercise-2", "right"]
base = 100 * compas.y.groupby([compas.X.sex_Male, compas.X.race]).mean()
gap_among_women = round(base[0, 0] - base[0, 1], 1)
gap_among_men = round(base[1, 0] - base[1, 1])
