# %% tags=["exercise-1"]
years_per_prior, priors_at_40 = per_prior / per_year, 7

# %% tags=["exercise-1"]
years_per_prior, priors_at_40 = -per_prior / per_year, 6.4

# %% tags=["exercise-1"]
years_per_prior, priors_at_40 = -per_prior / per_year, 6

# %% tags=["exercise-2"]
auc = {
    "compas": roc_auc_score(rearrested, people.decile_score),
    "priors": roc_auc_score(rearrested, people.priors_count),
    "age": roc_auc_score(rearrested, people.age),
}

# %% tags=["exercise-2"]
auc = {
    "compas": roc_auc_score(rearrested, people.flagged),
    "priors": roc_auc_score(rearrested, people.priors_count),
    "age": roc_auc_score(rearrested, -people.age),
}

# %% tags=["exercise-1", "right"]
years_per_prior = round(abs(per_prior / per_year), 1)
priors_at_40 = np.ceil(-(intercept + 40 * per_year) / per_prior)

# %% tags=["exercise-2", "right"]
ranks = {"Age": 100 - people.age, "COMPAS": people.decile_score}
ranks["Priors"] = people.priors_count
auc = {k: round(roc_auc_score(rearrested, v), 2) for k, v in ranks.items()}
