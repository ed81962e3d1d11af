# %% tags=["exercise-1"]
the_difference = "shrinks"
wider_rescue = scored.score.between(0.3, 0.5).groupby(scored.subgroup).mean()

# %% tags=["exercise-2"]
her_half_width = 1.96 * young_rows["gains"].sem()

# %% tags=["exercise-1", "right"]
the_difference = "shrink"
wider_rescue = {
    name: round(100 * (scores > 0.3).mean())
    for name, scores in scored.query("score <= 0.5").groupby("subgroup").score
}

# %% tags=["exercise-2", "right"]
gained = young_rows["gains"].mean()
her_half_width = round(
    196 * np.sqrt(gained * (1 - gained) / len(young_rows)), 1
)
