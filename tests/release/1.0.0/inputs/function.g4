//.platform PVC
.kernel frozen_function
.declare V size=64 type=d align=32
.declare W size=64 type=d align=32

    mul (16) V(0,0)<1>:f %arg(0,0)<1;1,0>:f 3.0:f
    mov (16) %arg(0,0)<1>:d %arg(1,0)<1;1,0>:d
    pseudo_fcall (16) callee
    add (16) W(0,0)<1>:d %retval(0,0)<1;1,0>:d V(0,0)<1;1,0>:d
    mov (16) %retval(0,0)<1>:d W(0,0)<1;1,0>:d
    pseudo_fret (16)
