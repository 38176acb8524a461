package library.first

names contains "a"

undefined if input.missing

twice(x) := x * 2
