include('sets.ax').
fof(goal, conjecture, ![A,B]: (~in(A,B) => disjoint(singleton(A),B))).
