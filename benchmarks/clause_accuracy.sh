#!/bin/sh
# The rows of Table 1 that train on a CPU: clause_accuracy.sh ARRAYS OUT
set -e
for star in "" -star; do
    for row in cnn-small:1000 wavenet-small:800 tree-rnn-small:600 tree-lstm-small:500; do
        python "$(dirname "$0")/clause_accuracy.py" "$1" "$2" "${row%:*}$star" --weights \
            --set "train.steps=${row#*:}"
    done
done
