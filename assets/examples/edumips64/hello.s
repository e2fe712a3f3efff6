; Hello, world

        .data
hello:  .asciiz "Hello, world!\n"
format: .space  8                       ; the arguments of printf

        .code
        daddi   r5, r0, hello
        sd      r5, format(r0)
        daddi   r14, r0, format
        syscall 5                       ; printf
        syscall 0                       ; exit
