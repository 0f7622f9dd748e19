create table product (id bigint primary key, name varchar(80), cents int);
insert into product values (1, 'Kettle', 2900), (2, 'Teapot', 1900);
