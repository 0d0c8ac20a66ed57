include('sets.ax').
fof(goal, conjecture, ![A,B]: (subset(power(A),power(B)) => subset(A,B))).
