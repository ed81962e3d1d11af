# %% tags=["exercise-1"]
difference = ratio = "shrinks"
wrongly_at_8 = (people.decile_score >= 8).groupby(people.race).mean()

# %% tags=["exercise-1", "right"]
difference = ratio = "shrinks"
wrongly_at_8 = stayed_clear.decile_score.ge(8).groupby(people.race).mean()

# %% tags=["exercise-2"]
early = people[people.compas_screening_date <= "2014-04-01"]
early_wrongly_flagged = early[~early.rearrested].groupby("race").flagged.mean()
early_if_flagged = early[early.rearrested].groupby("race").flagged.mean()

# %% tags=["exercise-3"]
flagged_b, unflagged_b = [4, 3], [6, 2]

# %% tags=["exercise-3"]
flagged_b, unflagged_b = [4.4, 13.2], [6.6, 2.2]

# %% tags=["exercise-1", "right"]
difference, ratio = "Grows", "grow"
wrongly_at_8 = stayed_clear.decile_score.ge(8).groupby(people.race).mean()
wrongly_at_8 = (100 * wrongly_at_8).round(1).to_frame()

# %% tags=["exercise-1", "right"]
difference = ratio = "grows"
wrongly_at_8 = {
    race.lower(): round(own.decile_score.ge(8).mean(), 2)
    for race, own in stayed_clear.groupby("race")
}

# %% tags=["exercise-2", "right"]
early = people.compas_screening_date <= "2014-04-01"
early_wrongly_flagged = wrongly_flagged.map("{:.1%}".format)
early_if_flagged = people[early & people.flagged].groupby("race").rearrested
early_if_flagged = early_if_flagged.mean().reset_index()

# %% tags=["exercise-2"]
early = people.compas_screening_date <= "2014-04-01"
early_wrongly_flagged, early_if_flagged = wrongly_flagged, if_flagged.round(2)

# %% tags=["exercise-3", "right"]
flagged_b, unflagged_b = (8, 24), np.array([12, 4])
