; The direct route to the far island is dearer than the way round.
(define (problem deliveries)
  (:domain ferry)
  (:objects post milk - van
            home near far - island)
  (:init
    (docked home) (empty)
    (parked post home) (parked milk far)
    (route home near) (= (toll home near) 2)
    (route near far) (= (toll near far) 3)
    (route home far) (= (toll home far) 9)
    (route far home) (= (toll far home) 4))
  (:goal (and (parked post far) (parked milk home)))
  (:metric minimize (total-cost)))
