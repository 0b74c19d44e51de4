(define (domain tank)
  (:requirements :numeric-fluents)
  (:functions (level) (effort))
  (:action cup
    :parameters ()
    :precondition (< (level) 10)
    :effect (and (increase (level) 2) (increase (effort) 1)))
  (:action bucket
    :parameters ()
    :precondition (< (level) 10)
    :effect (and (increase (level) 6) (increase (effort) 5))))
