(define (problem rooms-5) (:domain rooms)
  (:objects room0 room1 room2 room3 room4 - room)
  (:init (at room0) (door room0 room3) (door room1 room0) (door room2 room0) (door room4 room0) (door room4 room2) (door room4 room3))
  (:goal (and (lit room0) (lit room1) (lit room2) (lit room3) (lit room4))))
