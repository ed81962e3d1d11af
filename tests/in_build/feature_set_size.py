# %% tags=["exercise-1"]
compas_spd, law_spd = (
    -d.y.groupby(d.group).mean().diff().iloc[-1] for d in studies
)

# %% tags=["exercise-2"]
unaware_path = [score_on([column])["spd"] for column in others]

# %% tags=["exercise-2"]
ends = [score_on(kept)["spd"] for kept in (others[:1], others)]
unaware_path = list(np.linspace(*ends, len(others)))

# %% tags=["exercise-1", "right"]
compas_spd, law_spd = (
    int(100 * scorers[d.title](["race"])["spd"]) for d in (compas, law)
)

# %% tags=["exercise-2", "right"]
unaware_path = {
    column: round(score_on(others[: i + 1])["spd"], 2)
    for i, column in enumerate(others)
}
