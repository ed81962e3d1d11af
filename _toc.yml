format: jb-book
root: book/index
parts:
  - caption: The verdicts
    chapters:
      - file: book/scorecard
      - file: book/verdicts
  - caption: Foundations
    numbered: 1
    chapters:
      - file: notebooks/foundations/first_audit
      - file: notebooks/foundations/group_fairness
      - file: notebooks/foundations/impossibility
      - file: notebooks/foundations/uncertainty
      - file: notebooks/foundations/individual_fairness
      - file: notebooks/foundations/sources_of_bias
      - file: notebooks/foundations/should_a_model_decide
      - file: notebooks/foundations/fixing_data
      - file: notebooks/foundations/fixing_models
  - caption: Case studies
    numbered: 1
    chapters:
      - file: notebooks/case_studies/adjusting
      - file: notebooks/case_studies/resumes
      - file: notebooks/case_studies/language_model
      - file: notebooks/case_studies/credit_scores
      - file: notebooks/case_studies/two_features
  - caption: Fairness and accuracy
    numbered: 1
    chapters:
      - file: notebooks/tradeoff/data
      - file: notebooks/tradeoff/baselines
      - file: notebooks/tradeoff/tuning
      - file: notebooks/tradeoff/threshold
      - file: notebooks/tradeoff/reweighing
      - file: notebooks/tradeoff/feature_set_size
      - file: notebooks/tradeoff/training_set_size
      - file: notebooks/tradeoff/augmentation
      - file: notebooks/tradeoff/conclusions
  - caption: Who gets the loan?
    numbered: 1
    chapters:
      - file: notebooks/hidden_choices/when_to_intervene
      - file: notebooks/hidden_choices/credit_study
      - file: notebooks/hidden_choices/commonality
      - file: notebooks/hidden_choices/does_it_hold
      - file: notebooks/hidden_choices/intersections
      - file: book/what_held
  - caption: Beyond the papers
    numbered: 1
    chapters:
      - file: notebooks/beyond/price_of_fairness
      - file: notebooks/beyond/every_method
      - file: notebooks/beyond/blind
      - file: notebooks/beyond/who_pays
      - file: notebooks/beyond/biased_labels
      - file: notebooks/beyond/specifications
      - file: book/advice
  - caption: Your own data
    numbered: 1
    chapters:
      - file: notebooks/your_data/how_to
      - file: notebooks/your_data/audit
      - file: notebooks/your_data/study
  - caption: Teaching
    chapters:
      - file: book/teaching/guide
      - file: book/teaching/course
        sections:
          - file: book/teaching/week1
          - file: book/teaching/week2
          - file: book/teaching/week3
          - file: book/teaching/week4
          - file: book/teaching/week5
          - file: book/teaching/week6
          - file: book/teaching/week7
          - file: book/teaching/week8
          - file: book/teaching/week9
          - file: book/teaching/week10
      - file: book/teaching/plans
      - file: book/teaching/discussion
      - file: book/teaching/project
      - file: book/teaching/marking
      - file: book/teaching/slides
  - caption: Appendix
    chapters:
      - file: notebooks/beyond/what_we_know
  - caption: Reference
    chapters:
      - file: book/glossary
      - file: book/notation
      - file: book/data/compas
      - file: book/data/law
      - file: book/data/german
      - file: book/data/adult
      - file: book/data/bank
      - file: book/data/case_studies
      - file: book/references
  - caption: Manual
    chapters:
      - file: book/manual/building
      - file: book/manual/description
      - file: book/manual/audit
      - file: book/manual/audit_further
      - file: book/manual/files
      - file: book/manual/package
      - file: book/manual/writing
      - file: book/manual/exercises
      - file: book/manual/extending
      - file: book/manual/publishing
      - file: book/manual/commands
      - file: book/manual/api
      - file: book/manual/speed
