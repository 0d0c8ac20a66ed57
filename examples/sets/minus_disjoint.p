% Taking away a disjoint set changes nothing.
include('sets.ax').
fof(minus_disjoint, conjecture, ![A,B]: (disjoint(A,B) => minus(A,B) = A)).
