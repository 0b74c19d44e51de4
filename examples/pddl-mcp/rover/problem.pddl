(define (problem crater)
  (:domain rover)
  (:objects base ridge crater - site)
  (:init
    (at base) (sunny ridge)
    (= (charge) 4) (= (capacity) 6)
    (track base ridge) (= (length base ridge) 3.5)
    (track ridge crater) (= (length ridge crater) 5.5))
  (:goal (sampled crater)))
