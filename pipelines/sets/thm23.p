include('sets.ax').
fof(goal, conjecture, ![A,B]: (subset(singleton(A),B) => in(A,B))).
