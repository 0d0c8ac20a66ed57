include('sets.ax').
fof(goal, conjecture, ![A,B]: (in(A,B) => subset(singleton(A),B))).
