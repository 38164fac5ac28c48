module example.com/ferry/tools/v2

go 1.19
