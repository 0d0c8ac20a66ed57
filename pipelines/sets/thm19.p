include('sets.ax').
fof(goal, conjecture, ![A,B,C]: (subset(A,B) => subset(minus(C,B),minus(C,A)))).
