# %% tags=["exercise-1"]
black_mark, passed_over = 70, 0

# %% tags=["exercise-1"]
black_mark, passed_over = 50, 17

# %% tags=["exercise-1"]
black_mark, passed_over = 64.5, 7

# %% tags=["exercise-1"]
black_scores = people.score[people.race == "Black"]
black_mark = int(black_scores.nlargest(9).min())
passed_over = people.score[people.race == "White"].lt(pass_mark).sum()

# %% tags=["exercise-2"]
bank, warehouse, agency = "impact", "impact", "legitimacy"

# %% tags=["exercise-2"]
bank, warehouse, agency = "treatment", "treatment", "legitimacy"

# %% tags=["exercise-2"]
bank, warehouse, agency = "treatment", "impact", "impact"

# %% tags=["exercise-1", "right"]
own = dict(list(people.groupby("race").score))
aim = 0.8 * own["White"].ge(pass_mark).mean()
marks = pd.Series({m: own["Black"].ge(m).mean() for m in range(101)})
black_mark = marks[marks >= aim].index[-1:]
passed_over = float(own["White"].between(*black_mark, pass_mark, "left").sum())

# %% tags=["exercise-2", "right"]
bank, warehouse = "Disparate treatment", "disparate impact"
agency = "Legitimacy"
