; Each step is added as an action of its own, and what the steps name as constants.
(define (domain steps)
  (:requirements :strips :action-costs)
  (:predicates (have ?thing))
  (:functions (total-cost)))
