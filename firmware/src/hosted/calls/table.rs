//! Every system call: its numbers, and what answers it.

use orrery_memory::AccessKind::{Read, Write};

use super::paths::{AT_FDCWD, AT_REMOVEDIR, AT_SYMLINK_NOFOLLOW, CREAT};
use super::status::AT_EMPTY_PATH;
use super::time::Layout::{Timespec, Timespec64, Timeval};
use super::{Answer, Argument, Arguments};
use crate::hosted::Errno::*;
use crate::hosted::{Convention, Kernel, PROCESS_ID, USER_ID};

/// A row is Linux's name for a call, its numbers for A64, o32, n64, n32 and 32-bit Arm, and a method of
/// [`Kernel`]. `_` is a number that an ABI lacks, or the call's next argument.
macro_rules! calls {
    ($($name:ident $a64:tt $o32:tt $n64:tt $n32:tt $eabi:tt => $method:ident($($argument:tt),*);)*) => {
        pub(super) fn dispatch(kernel: &mut Kernel<'_>, number: u64, arguments: &mut Arguments) -> Option<Answer> {
            use Convention::*;
            let call = (kernel.abi.convention, number);
            $(if calls!(@is call A64 $a64) || calls!(@is call O32 $o32) || calls!(@is call N64 $n64) || calls!(@is call N32 $n32)
                || calls!(@is call Eabi $eabi)
            {
                return Some(kernel.$method($(calls!(@argument arguments $argument)),*));
            })*
            None
        }
    };
    (@is $call:ident $convention:ident _) => { false };
    (@is $call:ident $convention:ident $number:literal) => { $call == ($convention, $number) };
    (@argument $arguments:ident _) => { Argument::take($arguments) };
    (@argument $arguments:ident { $value:expr }) => { $value };
}

calls! {
    // Reading and writing.
    read                       63 4003 5000 6000    3 => read(_, _, _);
    write                      64 4004 5001 6001    4 => write(_, _, _);
    pread64                    67 4200 5016 6016  180 => positioned({Read}, _, _, _, _);
    pwrite64                   68 4201 5017 6017  181 => positioned({Write}, _, _, _, _);
    readv                      65 4145 5018 6018  145 => vectored({Read}, _, _, _);
    writev                     66 4146 5019 6019  146 => vectored({Write}, _, _, _);
    preadv                     69 4330 5289 6293  361 => vectored_at({Read}, _, _, _, _, _);
    pwritev                    70 4331 5290 6294  362 => vectored_at({Write}, _, _, _, _, _);
    preadv2                   286 4361 5321 6325  392 => vectored_at({Read}, _, _, _, _, _);
    pwritev2                  287 4362 5322 6326  393 => vectored_at({Write}, _, _, _, _, _);
    sendfile                   71 4207 5039 6039  187 => sendfile({false}, _, _, _, _);
    sendfile64                  _ 4237    _ 6219  239 => sendfile({true}, _, _, _, _);
    lseek                      62 4019 5008 6008   19 => lseek(_, _, _);
    _llseek                     _ 4140    _    _  140 => llseek(_, _, _, _, _);
    ftruncate                  46 4093 5075 6075   93 => ftruncate_short(_, _);
    ftruncate64                 _ 4212    _    _  194 => ftruncate(_, _);
    fsync                      82 4118 5072 6072  118 => fsync(_);
    fdatasync                  83 4152 5073 6073  148 => fsync(_);
    sync                       81 4036 5157 6157   36 => give({0});

    // Descriptors.
    close                      57 4006 5003 6003    6 => close(_);
    dup                        23 4041 5031 6031   41 => duplicate(_, {0}, {false});
    dup2                        _ 4063 5032 6032   63 => dup2(_, _);
    dup3                       24 4327 5286 6290  358 => dup3(_, _, _);
    pipe                        _ 4042 5021 6021    _ => pipe();
    pipe                        _    _    _    _   42 => pipe2(_, {0});
    pipe2                      59 4328 5287 6291  359 => pipe2(_, _);
    fcntl                      25 4055 5070 6070   55 => fcntl(_, _, _);
    fcntl64                     _ 4220    _ 6212  221 => fcntl(_, _, _);
    ioctl                      29 4054 5015 6015   54 => ioctl(_, _, _);
    flock                      32 4143 5071 6071  143 => accept_for(_);
    fadvise64                 223 4254 5215 6216  270 => accept_for(_);
    poll                        _ 4188 5007 6007  168 => poll(_, _, _);
    ppoll                      73 4302 5261 6265  336 => ppoll({Timespec}, _, _, _, _, _);
    ppoll_time64                _ 4414    _ 6414  414 => ppoll({Timespec64}, _, _, _, _, _);
    _newselect                  _ 4142 5022 6022  142 => select({Timeval}, _, _, _, _, _);
    pselect6                   72 4301 5260 6264  335 => pselect({Timespec}, _, _, _, _, _, _);
    pselect6_time64             _ 4413    _ 6413  413 => pselect({Timespec64}, _, _, _, _, _, _);

    // Paths.
    openat                     56 4288 5247 6251  322 => open(_, _, _, _);
    open                        _ 4005 5002 6002    5 => open({AT_FDCWD}, _, _, _);
    creat                       _ 4008 5083 6083    _ => open({AT_FDCWD}, _, {CREAT[1]}, _);
    creat                       _    _    _    _    8 => open({AT_FDCWD}, _, {CREAT[0]}, _);
    truncate                   45 4092 5074 6074   92 => truncate_short(_, _);
    truncate64                  _ 4211    _    _  193 => truncate(_, _);
    chdir                      49 4012 5078 6078   12 => chdir(_);
    fchdir                     50 4133 5079 6079  133 => fchdir(_);
    getcwd                     17 4203 5077 6077  183 => getcwd(_, _);
    mkdirat                    34 4289 5248 6252  323 => mkdir(_, _, _);
    mkdir                       _ 4039 5081 6081   39 => mkdir({AT_FDCWD}, _, _);
    unlinkat                   35 4294 5253 6257  328 => unlink(_, _, _);
    unlink                      _ 4010 5085 6085   10 => unlink({AT_FDCWD}, _, {0});
    rmdir                       _ 4040 5082 6082   40 => unlink({AT_FDCWD}, _, {AT_REMOVEDIR});
    renameat2                 276 4351 5311 6315  382 => rename(_, _, _, _, _);
    renameat                   38 4295 5254 6258  329 => rename(_, _, _, _, {0});
    rename                      _ 4038 5080 6080   38 => rename({AT_FDCWD}, _, {AT_FDCWD}, _, {0});
    linkat                     37 4296 5255 6259  330 => link(_, _, _, _);
    link                        _ 4009 5084 6084    9 => link({AT_FDCWD}, _, {AT_FDCWD}, _);
    symlinkat                  36 4297 5256 6260  331 => symlink(_, _, _);
    symlink                     _ 4083 5086 6086   83 => symlink(_, {AT_FDCWD}, _);
    readlinkat                 78 4298 5257 6261  332 => readlink(_, _, _, _);
    readlink                    _ 4085 5087 6087   85 => readlink({AT_FDCWD}, _, _, _);
    umask                     166 4060 5093 6093   60 => umask(_);

    // The status of files. For o32 and 32-bit Arm these are `stat64` and its relatives.
    statx                     291 4366 5326 6330  397 => statx(_, _, _, _, _);
    newfstatat                 79 4293 5252 6256  327 => stat(_, _, _, _);
    stat                        _ 4213 5004 6004  195 => stat({AT_FDCWD}, _, _, {0});
    lstat                       _ 4214 5006 6006  196 => stat({AT_FDCWD}, _, _, {AT_SYMLINK_NOFOLLOW});
    fstat                      80 4215 5005 6005  197 => stat(_, {0}, _, {AT_EMPTY_PATH});
    faccessat2                439 4439 5439 6439  439 => access(_, _, _, _);
    faccessat                  48 4300 5259 6263  334 => access(_, _, _, {0});
    access                      _ 4033 5020 6020   33 => access({AT_FDCWD}, _, _, {0});
    fchmodat                   53 4299 5258 6262  333 => chmod(_, _, _, {0});
    chmod                       _ 4015 5088 6088   15 => chmod({AT_FDCWD}, _, _, {0});
    fchmod                     52 4094 5089 6089   94 => chmod(_, {0}, _, {AT_EMPTY_PATH});
    fchownat                   54 4291 5250 6254  325 => chown(_, _, _, _, _);
    chown                       _ 4202 5090 6090  212 => chown({AT_FDCWD}, _, _, _, {0});
    lchown                      _ 4016 5092 6092  198 => chown({AT_FDCWD}, _, _, _, {AT_SYMLINK_NOFOLLOW});
    fchown                     55 4095 5091 6091  207 => chown(_, {0}, _, _, {AT_EMPTY_PATH});
    utimensat                  88 4316 5275 6279  348 => utimens({Timespec}, _, _, _, _);
    utimensat_time64            _ 4412    _ 6412  412 => utimens({Timespec64}, _, _, _, _);
    getdents64                 61 4219 5308 6299  217 => getdents({true}, _, _, _);
    getdents                    _ 4141 5076 6076  141 => getdents({false}, _, _, _);

    // Memory. The write tracker sees changes to code, so no cache needs flushing.
    brk                       214 4045 5012 6012   45 => brk(_);
    mmap                      222 4090 5009 6009    _ => mmap(_, _, _, _, _, _);
    mmap2                       _ 4210    _    _  192 => mmap2(_, _, _, _, _, _);
    munmap                    215 4091 5011 6011   91 => munmap(_, _);
    mremap                    216 4167 5024 6024  163 => mremap(_, _, _, _, _);
    mprotect                  226 4125 5010 6010  125 => mprotect(_, _, _);
    msync                     227 4144 5025 6025  144 => msync(_, _);
    madvise                   233 4218 5027 6027  220 => madvise(_, _, _);
    mlock                     228 4154 5146 6146  150 => give({0});
    munlock                   229 4155 5147 6147  151 => give({0});
    cacheflush                  _ 4147 5197 6197    _ => give({0});
    cacheflush                  _    _    _    _ 0xf0002 => give({0});

    // Signals.
    rt_sigaction              134 4194 5013 6013  174 => sigaction(_, _, _, _);
    rt_sigprocmask            135 4195 5014 6014  175 => sigprocmask(_, _, _, _);
    rt_sigpending             136 4196 5125 6125  176 => sigpending(_, _);
    rt_sigsuspend             133 4199 5128 6128  179 => sigsuspend(_, _);
    pause                       _ 4029 5033 6033   29 => sigsuspend({0}, {0});
    rt_sigtimedwait           137 4197 5126 6126  177 => sigtimedwait({Timespec}, _, _, _, _);
    rt_sigtimedwait_time64      _ 4421    _ 6421  421 => sigtimedwait({Timespec64}, _, _, _, _);
    rt_sigqueueinfo           138 4198 5127 6127  178 => sigqueueinfo(_, _, _);
    rt_sigreturn              139 4193 5211 6211  173 => sigreturn({true});
    sigreturn                   _ 4119    _    _  119 => sigreturn({false});
    sigaltstack               132 4206 5129 6129  186 => sigaltstack(_, _);
    kill                      129 4037 5060 6060   37 => kill(_, _);
    tkill                     130 4236 5192 6192  238 => tkill(_, _);
    tgkill                    131 4266 5225 6229  268 => tgkill(_, _, _);

    // Time.
    clock_gettime             113 4263 5222 6226  263 => clock_gettime({Timespec}, _, _);
    clock_gettime64             _ 4403    _ 6403  403 => clock_gettime({Timespec64}, _, _);
    clock_getres              114 4264 5223 6227  264 => clock_getres({Timespec}, _, _);
    clock_getres_time64         _ 4406    _ 6406  406 => clock_getres({Timespec64}, _, _);
    gettimeofday              169 4078 5094 6094   78 => gettimeofday(_, _);
    time                        _ 4013    _    _    _ => time(_);
    times                     153 4043 5098 6098   43 => times(_);
    getrusage                 165 4077 5096 6096   77 => getrusage(_, _);
    clock_nanosleep           115 4265 5224 6228  265 => sleep({Timespec}, _, _, _, _);
    clock_nanosleep_time64      _ 4407    _ 6407  407 => sleep({Timespec64}, _, _, _, _);
    nanosleep                 101 4166 5034 6034  162 => sleep({Timespec}, {1}, {0}, _, _);
    futex                      98 4238 5194 6194  240 => futex({Timespec}, _, _, _, _);
    futex_time64                _ 4422    _ 6422  422 => futex({Timespec64}, _, _, _, _);
    alarm                       _ 4027 5037 6037    _ => alarm(_);
    getitimer                 102 4105 5035 6035  105 => getitimer(_, _);
    setitimer                 103 4104 5036 6036  104 => setitimer(_, _, _);
    timer_create              107 4257 5216 6220  257 => timer_create(_, _, _);
    timer_settime             110 4258 5217 6221  258 => timer_settime({Timespec}, _, _, _, _);
    timer_settime64             _ 4409    _ 6409  409 => timer_settime({Timespec64}, _, _, _, _);
    timer_gettime             108 4259 5218 6222  259 => timer_gettime({Timespec}, _, _);
    timer_gettime64             _ 4408    _ 6408  408 => timer_gettime({Timespec64}, _, _);
    timer_getoverrun          109 4260 5219 6223  260 => timer_getoverrun(_);
    timer_delete              111 4261 5220 6224  261 => timer_delete(_);

    // The process.
    exit                       93 4001 5058 6058    1 => exit(_);
    exit_group                 94 4246 5205 6205  248 => exit(_);
    set_thread_area             _ 4283 5242 6246    _ => set_thread_area(_);
    set_tls                     _    _    _    _ 0xf0005 => set_thread_area(_);
    set_tid_address            96 4252 5212 6213  256 => give({PROCESS_ID});
    set_robust_list            99 4309 5268 6272  338 => give({0});
    getpid                    172 4020 5038 6038   20 => give({PROCESS_ID});
    gettid                    178 4222 5178 6178  224 => give({PROCESS_ID});
    getpgrp                     _ 4065 5109 6109   65 => give({PROCESS_ID});
    getpgid                   155 4132 5119 6119  132 => give({PROCESS_ID});
    getsid                    156 4151 5122 6122  147 => give({PROCESS_ID});
    getppid                   173 4064 5108 6108   64 => give({1});
    getuid                    174 4024 5100 6100  199 => give({USER_ID});
    geteuid                   175 4049 5105 6105  201 => give({USER_ID});
    getgid                    176 4047 5102 6102  200 => give({USER_ID});
    getegid                   177 4050 5106 6106  202 => give({USER_ID});
    getgroups                 158 4080 5113 6113  205 => give({0});
    getresuid                 148 4186 5116 6116  209 => getresid(_, _, _);
    getresgid                 150 4191 5118 6118  211 => getresid(_, _, _);
    setuid                    146 4023 5103 6103  213 => setid(_);
    setgid                    144 4046 5104 6104  214 => setid(_);
    getpriority               141 4096 5137 6137   96 => give({20});
    prlimit64                 261 4338 5297 6302  369 => prlimit(_, _, _, _);
    getrlimit                 163 4076 5095 6095  191 => getrlimit(_, _);
    uname                     160 4122 5061 6061  122 => uname(_);
    sysinfo                   179 4116 5097 6097  116 => sysinfo(_);
    getrandom                 278 4353 5313 6317  384 => getrandom(_, _);
    getcpu                    168 4312 5271 6275  345 => getcpu(_, _);
    sched_getaffinity         123 4240 5196 6196  242 => sched_getaffinity(_, _, _);
    sched_yield               124 4162 5023 6023  158 => give({0});
    clone                     220 4120 5055 6055  120 => clone_task(_);
    fork                        _ 4002 5056 6056    2 => needs_board({"fork"});
    execve                    221 4011 5057 6057   11 => needs_board({"run another program"});
    wait4                     260 4114 5059 6059  114 => refuse({ECHILD});
    waitid                     95 4278 5237 6241  280 => refuse({ECHILD});

    // What programs ask for and can do without.
    clone3                    435 4435 5435 6435  435 => refuse({ENOSYS});
    rseq                      293 4367 5327 6331  398 => refuse({ENOSYS});
    membarrier                283 4358 5318 6322  389 => refuse({ENOSYS});
    memfd_create              279 4354 5314 6318  385 => refuse({ENOSYS});
    copy_file_range           285 4360 5320 6324  391 => refuse({ENOSYS});
    close_range               436 4436 5436 6436  436 => refuse({ENOSYS});
    epoll_create1              20 4326 5285 6289  357 => refuse({ENOSYS});
    statfs                     43 4099 5134 6134   99 => refuse({ENOSYS});
    statfs64                    _ 4255    _ 6217  266 => refuse({ENOSYS});
    prctl                     167 4192 5153 6153  172 => refuse({EINVAL});
    fallocate                  47 4320 5279 6283  352 => refuse({EOPNOTSUPP});
    getxattr                    8 4227 5183 6183  229 => refuse({EOPNOTSUPP});
    lgetxattr                   9 4228 5184 6184  230 => refuse({EOPNOTSUPP});
    listxattr                  11 4230 5186 6186  232 => refuse({EOPNOTSUPP});
    socket                    198 4183 5040 6040  281 => refuse({EAFNOSUPPORT});
    socketpair                199 4184 5052 6052  288 => refuse({EAFNOSUPPORT});
    getpeername               205 4171 5051 6051  287 => refuse({ENOTSOCK});
}
