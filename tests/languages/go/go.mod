module cases

go 1.19

require example v0.0.0

replace example => ../../../workloads/go
