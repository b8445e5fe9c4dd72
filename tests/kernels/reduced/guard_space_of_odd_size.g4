// This WAFlag is too large for the spare GRF, so the guard needs space of its own.
//.platform TGLLP
//.thread_config numGRF=128
//.full_options "-preserver0 -reserveR0"
.kernel guard_space_of_odd_size
//.declare WAFlag38 (600)  rf=r size=40 type=ud align=2 words NoSpill Input_Output

// simdSize = 8

BB0 [NoMaskWA] 	Preds: 	Succs: BB1 
L_f0_even_0:
    pseudo_fcall (8)     odd // $214:

BB1 [NoMaskWA] 	Preds: BB0 	Succs: 
_even_f0_0_:
    pseudo_fret (8) // $616:
