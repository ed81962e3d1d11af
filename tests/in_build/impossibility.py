# %% tags=["exercise-1"]
approves, best = "more", (1, 9)


def worst_gap(black: int, white: int) -> float:
    return (at[black].loc["Black"] - at[white].loc["White"]).max()


# %% tags=["exercise-2"]
new_tpr, new_fpr = 0.5, 0.5
new_npv = 1 - repays


# %% tags=["exercise-1", "right"]
def worst_gap(black, white):
    return 100 * max(abs(at[black].loc["Black"] - at[white].loc["White"]))


_, low, high = min((worst_gap(b, w), b, w) for b in cutoffs for w in cutoffs)
approves, best = "More", {"white": high, "black": low}


# %% tags=["exercise-1"]
def worst_gap(black, white):
    return abs(at[black].loc["Black"] - at[white].loc["White"])


approves, best = "fewer", (1, 1)

# %% tags=["exercise-2", "right"]
new_tpr, new_fpr = "80%", 0
new_npv = {"a": 0.77, "b": 0.92}
