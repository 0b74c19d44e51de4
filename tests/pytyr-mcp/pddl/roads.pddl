; One traveller on one-way toll roads.
(define (domain roads)
  (:requirements :strips :typing :action-costs)
  (:types town)
  (:predicates (at ?t - town) (road ?from ?to - town))
  (:functions (total-cost) (toll ?from ?to - town))
  (:action drive
    :parameters (?from ?to - town)
    :precondition (and (at ?from) (road ?from ?to))
    :effect (and (not (at ?from)) (at ?to) (increase (total-cost) (toll ?from ?to)))))
