# %% tags=["exercise-1"]
neutral_chance, matching_loss = 1 / 3, 2

# %% tags=["exercise-1"]
neutral_chance, matching_loss = 2 / 3, 0.5

# %% tags=["exercise-2"]
share_who_repay = (share * black.repay * loans[4].Parity).sum()

# %% tags=["exercise-2"]
share_who_repay = black.repay[loans[4].Parity[black.index] > 0].mean()

# %% tags=["exercise-1", "right"]
neutral_chance, matching_loss = 0.67, 0.67 / 0.33

# %% tags=["exercise-1", "right"]
neutral_chance, matching_loss = "66.7%", 2

# %% tags=["exercise-2", "right"]
lent_to = (two.people * loans[4].Parity)[two.race == "Black"]
share_who_repay = round(100 * (lent_to * two.repay).sum() / lent_to.sum())
