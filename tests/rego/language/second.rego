package library.second

names contains "b"
