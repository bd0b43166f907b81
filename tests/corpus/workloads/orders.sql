-- Fills, indexes and joins two tables, with 10,000 orders for each unit of $size.
create table customers(id integer primary key, name text);
create table orders(id integer primary key, customer integer, cents integer, note text);
insert into customers select value, 'customer ' || value from generate_series(0, 999);
insert into orders
    select value, value * 7919 % 1000, value * 31 % 10007, printf('order %x of %d', value, value % 97)
    from generate_series(1, 10000 * $size);
create index by_customer on orders(customer, note);
update orders set note = upper(note) || '!' where cents % 3 = 0;
select name, count(*), sum(cents), length(group_concat(note))
    from customers join orders on customer = customers.id group by name order by 3 desc, 1 limit 20;
select note, rank() over (order by cents) from orders order by 2 desc, 1 limit 20;
