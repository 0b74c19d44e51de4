; Temporal: loaves rise side by side, but the oven bakes one at a time, and only while it is hot.
(define (domain bakery)
  (:requirements :strips :typing :durative-actions :numeric-fluents)
  (:types loaf)
  (:predicates (dough ?l - loaf) (risen ?l - loaf) (baked ?l - loaf) (fuel) (hot) (oven-free))
  (:functions (baking-time ?l - loaf))

  (:durative-action rise
    :parameters (?l - loaf)
    :duration (= ?duration 40)
    :condition (at start (dough ?l))
    :effect (and (at start (not (dough ?l))) (at end (risen ?l))))

  (:durative-action fire
    :parameters ()
    :duration (= ?duration 60)
    :condition (at start (fuel))
    :effect (and (at start (not (fuel))) (at start (hot)) (at end (not (hot)))))

  (:durative-action bake
    :parameters (?l - loaf)
    :duration (= ?duration (baking-time ?l))
    :condition (and (at start (risen ?l)) (at start (oven-free)) (over all (hot)))
    :effect (and (at start (not (oven-free))) (at end (oven-free)) (at end (baked ?l)))))
